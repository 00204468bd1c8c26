"""The results as Markdown."""

from statistics import geometric_mean

from runs import Result, Results, ratios

LEGEND = """\
Cost is splits under `siblings` and traffic under `traffic`, as `kinplace check` scores each plan.
A cell gives the mean cost of the runs within the limits, then the whole process's median seconds
and peak MB. † marks runs that failed or missed the limits. Ratios are geometric means over the
cases that both tools solved. Cases where either reached a cost of zero have no ratio, and are
counted apart. gpmetis has one thread."""


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def figure(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")


def cell(result: Result | None) -> str:
    if result is None:
        return ""
    cost = "none" if result.cost is None else figure(result.cost)
    usage = f" ({result.seconds:.2f} s, {result.megabytes:,.0f} MB)" if result.seconds else ""
    return cost + "†" * (result.missed > 0) + usage


def zero_costs(results: Results, tool: str) -> int:
    return sum(tool in by_tool and by_tool[tool].cost == 0 for by_tool in results.values())


def ratio_rows(results: Results, tools: list[str]) -> list[list[str]]:
    rows = []
    for other in tools[1:]:
        if found := ratios(results, tools[0], other):
            cost, *usage = (f"{geometric_mean(c):.3f}" for c in zip(*found, strict=True))
            worst = f"{max(ratio.cost for ratio in found):.3f}"
            rows.append([other, f"{len(found)} of {len(results)}", cost, worst, *usage])
            rows[-1].append(" : ".join(str(zero_costs(results, t)) for t in (tools[0], other)))
    return rows


def case_rows(results: Results, tools: list[str]) -> list[list[str]]:
    rows = []
    for case, by_tool in results.items():
        bound = max(result.lower_bound for result in by_tool.values())
        rows.append([case.input, f"{case.nodes:,}", case.objective, figure(bound)])
        rows[-1] += [cell(by_tool.get(tool)) for tool in tools]
    return rows


def render_table(results: Results, tools: list[str], method: str) -> str:
    parts = [markdown(["Input", "Nodes", "Objective", "Bound", *tools], case_rows(results, tools))]
    if rows := ratio_rows(results, tools):
        header = [f"{tools[0]} over", "Cases", "Cost", "Worst cost", "Time", "CPU time", "Memory"]
        header.append("Costs of zero")
        parts.insert(0, markdown(header, rows))
    return "\n\n".join([*parts, f"{method}\n{LEGEND}\n"])
