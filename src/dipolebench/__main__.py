import sys

from dipolebench.cli import main

sys.exit(main())
