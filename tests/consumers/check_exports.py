"""check_exports.py CLANG PREFIX: the installed shared libraries export all that the installed
headers declare and leave undefined, and nothing else. Clang's syntax tree says what that is."""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

FUNCTIONS = {"FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXDestructorDecl"}
NUMBERS = ("float", "double", "long")


def output_of(*command, text=None):
    return subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE).stdout


def demangled(symbols):
    return output_of("c++filt", text="".join(f"{symbol}\n" for symbol in symbols)).splitlines()


def syntax_trees(clang, include):
    source = "".join(f'#include "{header}"\n' for header in include.rglob("*.h*"))
    flags = output_of("pkg-config", "--cflags", "mpi-c").split()
    dump = ["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=kinplace"]
    flags += ["-std=c++20", "-fsyntax-only", "-DOMPI_SKIP_MPICXX", f"-I{include}", *dump]
    trees = output_of(clang, *flags, "-x", "c++", "-", text=source)
    return json.loads("[" + trees.replace("\n}\n{", "\n},\n{") + "]")


def functions_in(node, scope=()):
    """Yields each function that is no template itself, with the names around it."""
    if node.get("kind") in FUNCTIONS:
        yield node, scope
    elif node.get("kind") not in ("FunctionTemplateDecl", "ClassTemplateSpecializationDecl"):
        if node.get("kind") in ("NamespaceDecl", "CXXRecordDecl"):
            scope = (*scope, node.get("name"))
        for part in node.get("inner", []):
            yield from functions_in(part, scope)


def is_defined(function):
    has_body = any(part.get("kind") == "CompoundStmt" for part in function.get("inner", []))
    marks = ("isImplicit", "explicitlyDefaulted", "explicitlyDeleted")
    return has_body or any(map(function.get, marks))


def declared_functions(clang, include):
    """Counts the signatures of the functions that the headers leave undefined, and of the class
    templates' inline ones. A template's member has only its name, for each overload and number."""
    mangled, members = (set(), set()), ([], [])
    for tree in syntax_trees(clang, include):
        for function, scope in functions_in(tree):
            if "mangledName" in function:
                mangled[is_defined(function)].add(function["mangledName"])
            else:
                names = [f"{'::'.join(scope)}<{type_}>::{function['name']}" for type_ in NUMBERS]
                members[is_defined(function)].extend(names)
    undefined = [name for name in demangled(mangled[0] - mangled[1]) if name.startswith("kinplace")]
    return Counter(undefined + members[0]), Counter(members[1])


def symbols(library, *options):
    """Returns the type, the name and the version of each symbol."""
    rows = [line.split()[:2] for line in output_of("nm", "-P", *options, library).splitlines()]
    return [(kind, *re.split("@+", f"{name}@")[:2]) for name, kind in rows if kind != "A"]


def main(clang, prefix):
    libraries = {
        name: next(Path(prefix).glob(f"lib*/**/libkinplace_{name}.so"))
        for name in ("partition", "kernels", "runtime", "c", "c_mpi", "fortran")
    }
    exports = {name: symbols(path, "-D", "--defined-only") for name, path in libraries.items()}
    modules = [name for _, name, _ in exports.pop("fortran")]
    assert modules and all(name.startswith("__kinplace") for name in modules), modules

    public, private = set(), set()
    for _, name, version in sum(exports.values(), []):
        assert version.startswith("KINPLACE_"), f"{name} has no version"
        (private if "PRIVATE" in version else public).add(name)
    imports = {row[1] for path in libraries.values() for row in symbols(path, "-D", "-u")}
    assert private <= imports, f"exported, and called by no library: {demangled(private - imports)}"

    signatures = {name for name in demangled(public) if not name.startswith("typeinfo")}
    exported = Counter(re.sub(r"^([\w:]+<\w+>::\w+)\(.*", r"\1", name) for name in signatures)
    declared, inline = declared_functions(clang, Path(prefix).resolve() / "include")
    assert not declared - exported, f"declared, and not exported: {list(declared - exported)}"
    strays = exported - declared - inline
    assert not strays, f"exported, and not declared: {list(strays)}"

    # A library that held its own copy of another's variable would not see the changes to it.
    variables = Counter(
        name
        for path in libraries.values()
        for name in {row[1] for row in symbols(path, "--defined-only") if row[0] in "bB"}
        if "kinplace" in name
    )
    copied = [name for name, count in variables.items() if count > 1]
    assert variables and not copied, f"in several libraries: {demangled(copied)}"
    print(f"{declared.total()} public functions, and {len(private)} that only the libraries call")


if __name__ == "__main__":
    main(*sys.argv[1:])
