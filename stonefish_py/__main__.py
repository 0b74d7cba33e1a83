from stonefish_py.cli import main

raise SystemExit(main())
