"""The rendered switchyard. Lengths are in spans: the closed path of a blade is 1 long."""
