"""The jobs for spark-submit: spark-submit [ITS OPTIONS] job.py train TABLE... -o MODEL"""

import sys

from fogbell.spark.launcher import main

sys.exit(main())
