"""One Dask worker against two, on this machine: python benchmarks/cluster.py NAME.leafcam PHOTOS"""

import argparse
import time

from distributed import LocalCluster

from leafcam import Identifier
from leafcam.base.spreading import on_cluster
from leafcam.imaging.folders import files_under


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle")
    parser.add_argument("photos")
    options = parser.parse_args()
    identifier, photos = Identifier(options.bundle), list(files_under(options.photos))
    for workers in (1, 2):
        with (
            LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
            on_cluster(cluster.scheduler_address),
        ):
            start = time.perf_counter()
            count = len(list(identifier.identify_each(photos)))
            print(f"{workers} workers: {count} photos in {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
