"""English words that carry no subject.

In a large corpus of any language, idf discounts such words. In a small one they are no more common than the subject's.
"""

_LISTED = """
a about above across after again against all almost along already also although always among an and another any are
around as at be because been before being below between both but by can cannot could did do does doing done down during
each either enough even ever every far few fewer for from further had has have having here how however if in into is it
its itself just least less many may might more most much must neither never no nor not now of off often on once one
only onto or other others out over own per quite rather same several shall should since so some still such than that the
their them themselves then there therefore these they this those though through thus to too toward towards under until
up upon very via was well were what when where whereas whether which while who whom whose why will with within without
would yet
"""
FUNCTION_WORDS = frozenset(_LISTED.split())
