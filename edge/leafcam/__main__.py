from leafcam.cli import main

raise SystemExit(main())
