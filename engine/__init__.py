"""rnnchat from Python: a handful of functions and classes that do what the commands do."""

from ..plugins import Document, ReadOptions, UserError
from .classify.evaluation import ClassifierEvaluation
from .classify.model import Classifier, Verdict
from .corpus.reader import read_corpus
from .exchange.convert import Imported, ImportSettings, import_model
from .exchange.export import Exported, export
from .language.conversation import Conversation
from .language.evaluation import Evaluation
from .language.model import LanguageModel, Sample
from .language.sampling import Sampling
from .language.scoring import Score
from .language.search import Prediction
from .loading.doctor import diagnose
from .loading.listing import list_models, summarize
from .loading.opening import Placement, load, load_classifier
from .models.store import delete as delete_model
from .models.store import rename as rename_model
from .models.summary import Summary
from .training.api import train
from .training.events import Trained
from .training.settings import TrainSettings

__all__ = [
    "Classifier",
    "ClassifierEvaluation",
    "Conversation",
    "Document",
    "Evaluation",
    "Exported",
    "ImportSettings",
    "Imported",
    "LanguageModel",
    "Placement",
    "Prediction",
    "ReadOptions",
    "Sample",
    "Sampling",
    "Score",
    "Summary",
    "TrainSettings",
    "Trained",
    "UserError",
    "Verdict",
    "delete_model",
    "diagnose",
    "export",
    "import_model",
    "list_models",
    "load",
    "load_classifier",
    "read_corpus",
    "rename_model",
    "summarize",
    "train",
]
