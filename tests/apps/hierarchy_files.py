"""Shows what `kinplace` reads from a file, by way of GraphML, which holds all of a hierarchy."""

from dataclasses import dataclass
from xml.etree import ElementTree

SPACE = {"": "http://graphml.graphdrawing.org/xmlns"}


@dataclass
class Contents:
    nodes: dict  # name: {attribute: text}
    links: set  # "parent>child"
    families: list  # (members, weight), for those with no parent
    warnings: str

    @property
    def names(self):
        return list(self.nodes)

    def values(self, attribute):
        return {name: data[attribute] for name, data in self.nodes.items() if attribute in data}

    @property
    def weights(self):
        return {name: float(data.get("weight", 1)) for name, data in self.nodes.items()}


def contents(kinplace, path, *flags, **options):
    outcome = kinplace("convert", path, "-o", "seen.graphml", *flags, **options)
    graph = ElementTree.parse("seen.graphml").find("graph", SPACE)
    nodes = {
        node.get("id"): {data.get("key"): data.text for data in node}
        for node in graph.iterfind("node", SPACE)
    }
    links, families = set(), []
    for edge in graph[len(nodes) :]:
        ends = [end.get("node") for end in edge.iterfind("endpoint", SPACE)]
        if ends or graph.get("edgedefault") == "undirected" or edge.get("directed") == "false":
            weight = float(edge.findtext("data", "1", SPACE))
            families.append((ends or [edge.get("source"), edge.get("target")], weight))
        else:
            links.add(f"{edge.get('source')}>{edge.get('target')}")
    return Contents(nodes, links, families, outcome.err)


def refusal(kinplace, path, *flags, **options):
    return kinplace("plan", path, "--nodes", 1, *flags, code=2, **options).err
