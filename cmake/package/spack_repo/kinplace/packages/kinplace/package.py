from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Kinplace(CMakePackage, CudaPackage):  # type: ignore[misc]
    """Places hierarchies of work on compute nodes, and reduces over them exactly with MPI."""

    # Spack clones the checkout that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("Apache-2.0")

    version("main", branch="main")

    variant("mpi", default=True, description="Build the runtime and kinplace-run")
    variant("fortran", default=False, when="+mpi", description="Build the Fortran module")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.22:", type="build")

    # These are only headers.
    depends_on("cli11@2.1:", type="build")
    depends_on("fast-float", type="build")
    depends_on("nlohmann-json@3.11:", type="build")
    depends_on("xxhash@0.8:", type="build")

    depends_on("boost@1.74: +iostreams")
    depends_on("expat")
    depends_on("fmt@9:")
    depends_on("highway@1.0.3:")
    depends_on("intel-tbb@2021.8:")
    depends_on("metis@5:")
    # Several threads call OpenBLAS at once.
    depends_on("openblas@0.3.21: +locking symbol_suffix=none")
    depends_on("utf8proc +shared")
    depends_on("hwloc@2:", when="+mpi")
    depends_on("mpi@3:", when="+mpi")
    depends_on("cuda@11.8:", when="+cuda")

    conflicts("%gcc@:11", msg="Kinplace needs g++ 12 or later")
    conflicts("platform=darwin", msg="Kinplace needs Linux")
    conflicts("platform=windows", msg="Kinplace needs Linux")

    def cmake_args(self) -> "list[str]":
        arguments = [
            self.define_from_variant("KINPLACE_MPI", "mpi"),
            self.define_from_variant("KINPLACE_CUDA", "cuda"),
            self.define("KINPLACE_BUILD_EXAMPLES", False),
            self.define("KINPLACE_BUILD_TESTS", False),
        ]
        if not self.spec.satisfies("+fortran"):
            arguments.append(self.define("CMAKE_Fortran_COMPILER", "NOTFOUND"))
        if self.spec.satisfies("+cuda") and not self.spec.satisfies("cuda_arch=none"):
            architectures = self.spec.variants["cuda_arch"].value
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", architectures))
        return arguments
