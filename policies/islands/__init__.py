"""The policies of Islands."""

from policies.islands.direct import direct
from policies.islands.planner import gambler, planner

POLICIES = {"direct": direct, "planner": planner, "gambler": gambler}
