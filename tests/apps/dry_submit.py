"""Stands between DAGMan and condor_submit, where there is no pool. It keeps the ClassAd of a dry
run in $ADS, and logs that the job has succeeded."""

import os
import subprocess
import sys
from pathlib import Path

given = dict(word.split("=", 1) for word in sys.argv[1:] if "=" in word)
ads = Path(os.environ["ADS"])
dry_run = ["condor_submit", "-dry-run", ads / given["JOB"], *sys.argv[1:]]
subprocess.run(dry_run, check=True, stdout=subprocess.DEVNULL)

cluster = 100 + len(list(ads.iterdir()))
stamp = f"({cluster}.000.000) 2020-01-01 00:00:00"
usage = "\t\tUsr 0 00:00:00, Sys 0 00:00:00  -  Usage\n" * 4
with Path(given["dagman_log"]).open("a") as log:
    log.write(f"000 {stamp} Job submitted from host: <none>\n    DAG Node: {given['JOB']}\n...\n")
    log.write(
        f"005 {stamp} Job terminated.\n\t(1) Normal termination (return value 0)\n{usage}...\n"
    )
print(f"1 job(s) submitted to cluster {cluster}.")
