from . import backups, classifying, evaluating, ingest, search, training
from .accounts.access import Access
from .accounts.users import Accounts
from .annotating import Annotator
from .bulk_actions import Action, annotate_actions
from .classifying import Classified
from .editing.answer_files import exported
from .editing.attributes import Attributes
from .editing.concepts import Concepts
from .editing.configuring import attached_names, change_settings
from .editing.examples import EditableExamples
from .editing.groups import Groups
from .editing.proposals import ConceptProposals
from .editing.releases import Releases
from .editing.review import Review
from .editing.rules import Rules
from .editing.seeds import Seeds
from .editing.spot_checks import SpotChecks
from .facets import Facets
from .history import History
from .jobs import Jobs
from .models import Models
from .proxy.server import ProxyServer
from .queries.pins import QueryPins
from .queries.suggesting import QuerySuggestion, suggest
from .queries.understanding import UnderstoodQuery, understand, understand_all
from .questions.answers import Answers
from .questions.asking import Answer, Asker
from .readers.desk import Desk
from .readers.references import References
from .readers.viewpoints import BannedLabels
from .worker import Indices, Pace, Worker

__all__ = [
    "Access",
    "Accounts",
    "Action",
    "Annotator",
    "Answer",
    "Answers",
    "Asker",
    "Attributes",
    "BannedLabels",
    "Classified",
    "ConceptProposals",
    "Concepts",
    "Desk",
    "EditableExamples",
    "Facets",
    "Groups",
    "History",
    "Indices",
    "Jobs",
    "Models",
    "Pace",
    "ProxyServer",
    "QueryPins",
    "QuerySuggestion",
    "References",
    "Releases",
    "Review",
    "Rules",
    "Seeds",
    "SpotChecks",
    "UnderstoodQuery",
    "Worker",
    "annotate_actions",
    "attached_names",
    "backups",
    "change_settings",
    "classifying",
    "evaluating",
    "exported",
    "ingest",
    "search",
    "suggest",
    "training",
    "understand",
    "understand_all",
]
