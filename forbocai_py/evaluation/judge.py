"""A natural-language-inference model as the judge of contradictions."""

from ..protocol.errors import ForbocError
from .marking import Judge


def load_judge(name: str) -> Judge:
    """Load a Hugging Face model with a `contradiction` label, such as facebook/bart-large-mnli."""
    try:
        from sentence_transformers import CrossEncoder

        model = CrossEncoder(name, device="cpu")
    except ImportError as error:
        remedy = 'Run pip install ".[sentence-transformers]" in the checkout.'
        raise ForbocError("runtime_missing", "The judge needs torch.", remedy) from error
    except (OSError, ValueError) as error:
        cause = f"Cannot load '{name}': {error}"
        raise ForbocError("model_not_found", cause, "Check the name.") from error
    labels = {label.lower(): int(index) for index, label in model.config.id2label.items()}
    if "contradiction" not in labels:
        cause = f"'{name}' has no label for contradiction."
        raise ForbocError("invalid_model", cause, "Name a model that was trained on NLI.")

    def contradicts(statement: str, line: str) -> bool:
        scores = model.predict([(line, statement)], show_progress_bar=False)[0]
        return bool(scores.argmax() == labels["contradiction"])

    return contradicts
