// Compiled for AVX2, on the terms of embedded/vessel_kernel_avx2.cpp.
#include "models/hydrodynamics/face_forces.hpp"

namespace sfpy {

__attribute__((flatten)) void addFacesAvx2(const Face<Pack>* faces, size_t count, const Twist& velocity,
                                           const Matrix& drag, const Foil& foil, FaceSums<Pack>& sums) {
  using Wide = Lanes<Vector256>;
  addFaces(reinterpret_cast<const Face<Wide>*>(faces), count, velocity, drag, foil,
           reinterpret_cast<FaceSums<Wide>&>(sums));
}

}  // namespace sfpy
