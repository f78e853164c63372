"""Pairs as a directed graph, in the two formats that Gephi reads best."""

import re
from collections.abc import Mapping

import networkx as nx
import pyarrow as pa

from attitude_core.export.files import Target
from attitude_core.export.pairs import sign

# The report's colours, which colour-blind readers can tell apart.
_COLOURS = {"pos": (0, 114, 178), "neg": (213, 94, 0), "mixed": (110, 115, 125)}
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_graph(pairs: pa.RecordBatchReader, types: Mapping[str, str], target: Target) -> int:
    """`pairs` has one row for a pair. One that is only implied gets no edge. Returns the number of edges."""
    is_gexf = target.format == "gexf"
    graph = nx.DiGraph()
    for row in (row for batch in pairs for row in batch.to_pylist() if row["pos"] + row["neg"]):
        ends = [_NOT_XML.sub("\ufffd", row[end]) for end in ("subject", "object")]
        for node, name in zip(ends, (row["subject"], row["object"]), strict=True):
            graph.add_node(node, label=node, entity_type=types.get(name, ""))
        pos, neg = row["pos"], row["neg"]
        colour = dict(zip("rgb", _COLOURS[sign(pos, neg)], strict=True))
        look = {"viz": {"color": colour}} if is_gexf else colour
        # Gephi's layouts need positive weights, so the sign has columns of its own.
        counts = {"weight": float(pos + neg), "pos": pos, "neg": neg, "balance": (pos - neg) / (pos + neg)}
        graph.add_edge(*ends, **counts, sign=sign(pos, neg), **look)
    with target.open() as file:
        if is_gexf:
            nx.write_gexf(graph, file)
        else:
            nx.write_graphml_xml(graph, file, named_key_ids=True)
    return int(graph.number_of_edges())
