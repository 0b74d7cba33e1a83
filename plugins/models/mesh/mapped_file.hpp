// A regular file's bytes, read only as they are touched.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>
#include <string_view>

namespace sfpy {

class MappedFile {
 public:
  /// Pipes and devices are refused, since reading those may never end.
  explicit MappedFile(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
      fault_ = "not a regular file";
      return;
    }
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const auto size = static_cast<size_t>(status.st_size);
    void* start = file >= 0 && size > 0 ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0) : nullptr;
    if (file < 0 || start == MAP_FAILED)
      fault_ = errno == ENOENT ? "no such file" : std::strerror(errno);
    else if (start)
      bytes_ = {static_cast<const char*>(start), size};
    if (file >= 0) close(file);
  }
  MappedFile(const MappedFile&) = delete;
  ~MappedFile() {
    if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  }

  std::string_view bytes() const { return bytes_; }
  /// Why it could not be read; empty if it could.
  const std::string& fault() const { return fault_; }

 private:
  std::string_view bytes_;
  std::string fault_;
};

}  // namespace sfpy
