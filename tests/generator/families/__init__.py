"""One module for each family of kernels."""

from families import capacities, elements, halos, launches, loads, phases, stages, tables, tiles, vectors, warps

FAMILIES = {each.name: each for each in [
    phases.FAMILY,
    tables.FAMILY,
    stages.FAMILY,
    capacities.FAMILY,
    capacities.OPT_IN,
    tiles.FAMILY,
    elements.FAMILY,
    elements.BY_ADDRESS,
    vectors.FAMILY,
    halos.FAMILY,
    warps.WITH_MASKS,
    warps.IN_STEP,
    warps.WITHOUT_VOTES,
    launches.FAMILY,
    loads.FAMILY,
]}
