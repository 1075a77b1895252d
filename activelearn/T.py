# Trial knobs: temporary.
import json
import os

TAIL = 1.5
TEMPER = 1.0
THOMPSON = 0
NUDGE = 1
HIDDEN = 0.3
LN = -4.0
NN = -6.0
NCOST = 3.0
NNCOST = 2.0
BLEND = 1
SPARSE = 1
BEND = 1
HET = 1
DECAY = 3
WIDE = 1
CLOSING = 0.35
BCOST = 0.2
WCOST = 1.0
PCOST = 0.7
SEED = 5
STRETCH = 0.15
TM = 0.0
TS = 4.0
SSD = 0.9
ASD = 0.9
SM = 0.0
LAPSE = -3.0
LCOST = 0.0
NCORN = 1
A = 0.015
B = 1
C = 0
RX = 0.3
globals().update(json.loads(os.environ.get("KNOBS", "{}")))
