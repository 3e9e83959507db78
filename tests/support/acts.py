"""Invented acts on animal welfare, in the style of the Official Journal. None of them is real law."""

import pytest

from rubricator.project import Project

_PREAMBLE = """THE COUNCIL OF THE EUROPEAN UNION,
Having regard to the Treaty on the Functioning of the European Union,
Whereas:
(1) {recital}
HAS ADOPTED THIS REGULATION:"""


def act(celex, title, recital, *articles, date=None, category="Animal welfare"):
    body = "\n".join(f"Article {number}\n{article}" for number, article in enumerate(articles, 1))
    text = f"{_PREAMBLE.format(recital=recital)}\n{body}\nDone at Brussels."
    return {"id": celex, "title": title, "text": text, "categories": [[category]], **({"date": date} if date else {})}


TRANSPORT = act(
    "32005R9001",
    "Council Regulation (EC) No 9001/2005 of 3 March 2005 on animal welfare in road transport",
    "Directive 91/9628/EEC laid down the first rules on the road transport of live animals.",
    "Subject matter\nThis Regulation protects live animals during road transport by limiting journey times.",
    "Journey times\nNo road journey shall last longer than twelve hours.",
    date="2005-03-03",
)
JOURNEYS = act(
    "32011R9002",
    "Council Regulation (EU) No 9002/2011 of 9 June 2011 amending Regulation (EC) No 9001/2005 as regards journeys",
    "Shorter journey times in road transport serve animal welfare.",
    "Regulation (EC) No 9001/2005 is amended as follows:\n"
    "(1) in Article 2, ‘twelve hours’ is replaced by ‘eight hours’;\n"
    "(2) the following is inserted:\n‘Article 2a\nAnimals shall be watered every four hours.’",
    "This Regulation shall enter into force on the day following that of its publication.",
    date="2011-06-09",
)
CORRIGENDUM = {
    "id": "32005R9001R(01)",
    "title": "Corrigendum to Council Regulation (EC) No 9001/2005 of 3 March 2005 on animal welfare in road transport",
    "text": "On page 2, for ‘journey’ read ‘journey by road’.",
    "categories": [["Animal welfare"]],
}
OLD_SLAUGHTER = act(
    "31998R9003",
    "Council Regulation (EC) No 9003/98 of 20 July 1998 on animal welfare and stunning in slaughterhouses",
    "Stunning in slaughterhouses spares animals avoidable pain.",
    "Animals in slaughterhouses shall be stunned before they are killed.",
    date="1998-07-20",
)
SLAUGHTER = act(
    "32009R9004",
    "Council Regulation (EC) No 9004/2009 of 24 September 2009 on animal welfare and stunning in slaughterhouses",
    "Regulation (EC) No 9001/2005 covers the journey, but stunning in slaughterhouses needs rules of its own.",
    "Slaughterhouses shall use only approved stunning methods.",
    "Regulation (EC) No 9003/98 is repealed.",
    date="2009-09-24",
)
HENS = act(
    "31999R9005",
    "Council Regulation (EC) No 9005/1999 of 19 July 1999 on animal welfare standards for laying hens in cages",
    "Laying hens in cages need room to perch.",
    "Cages for laying hens shall have a perch and a nest.",
    date="1999-07-19",
)
CAGES = act(
    "32020R9006",
    "Council Regulation (EU) 2020/9006 of 5 May 2020 on animal welfare and the end of cages for laying hens",
    "Laying hens fare better without cages.",
    "No new cages for laying hens shall be built.",
    "Regulation (EC) No 9005/1999 is repealed with effect from 1 January 2095.",
    date="2020-05-05",
)
RICE = act(
    "32003R9007",
    "Council Regulation (EC) No 9007/2003 of 29 September 2003 on the common market in rice",
    "Growers of paddy rice need a stable price.",
    "The intervention price of paddy rice is fixed each year.",
    date="2003-09-29",
    category="Crops",
)
ACTS = [TRANSPORT, JOURNEYS, CORRIGENDUM, OLD_SLAUGHTER, SLAUGHTER, HENS, CAGES, RICE]

HEAT = act(
    "32024R9008",
    "Council Regulation (EU) 2024/9008 of 2 July 2024 amending Regulation (EC) No 9001/2005 as regards hot weather",
    "Heat during road transport endangers animal welfare.",
    "In Regulation (EC) No 9001/2005, the following Article is inserted:\n‘Article 2b\n"
    "No journey shall begin when more than 30 degrees are forecast.’",
    date="2024-07-02",
)
"""Not among `ACTS`: it arrives later."""


@pytest.fixture(scope="module")
def law(client, module_unique):
    """A project trained on the acts. A module shares it."""
    project = Project(client, module_unique("law"))
    project.train(ACTS)
    return project


@pytest.fixture
def acts(law, module_unique):
    """The name of a fresh index with the acts."""
    law.ingest(ACTS, index := module_unique("acts"))
    return index


@pytest.fixture(scope="module")
def shelved(law, module_unique):
    """The same, but shared by a module: leave its documents and their links as they are."""
    law.ingest(ACTS, index := module_unique("shelved"))
    return index
