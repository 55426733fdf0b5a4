"""Holistic Trace Analysis's nearest match to bench analyze, on a folder of traces."""

import sys

from hta.trace_analysis import TraceAnalysis

TraceAnalysis(trace_dir=sys.argv[1]).get_temporal_breakdown(visualize=False)
