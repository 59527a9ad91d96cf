"""What a confusion matrix says about a rare class."""

from fractions import Fraction
from random import Random

from course_svm.locale import phrase
from course_svm.practice.task import Mistake, Step, Task
from course_svm.practice.writing import Table

TITLE, LECTURE, SECTION = "Reading a confusion matrix", 12, 5


def make(rng: Random) -> Task:
    n, ill = 100, rng.choice([5, 6, 8, 10, 12, 15, 16, 20, 24, 25])
    found, alarms = rng.randint(1, ill - 1), rng.randint(1, 15)
    missed, cleared = ill - found, n - ill - alarms
    accuracy, majority = Fraction(found + cleared, n), Fraction(n - ill, n)
    recall, precision = Fraction(found, ill), Fraction(found, found + alarms)

    def in_per_cent(share: Fraction) -> Mistake:
        return Mistake("Per cent", 100 * share, "That is right in per cent. Give it as a fraction.")

    steps = [
        Step(
            "What is the accuracy, as a fraction?",
            accuracy,
            "Count every example whose prediction is its true class.",
            [
                "The right predictions lie on the diagonal, so the accuracy is "
                r"$A = \frac{@found + @cleared}{@n} = @accuracy$."
            ],
            [
                Mistake("The error rate", 1 - accuracy, "That is the share that is wrong."),
                Mistake("One class only", Fraction(found, n), "The healthy can be right too."),
                in_per_cent(accuracy),
            ],
        ),
        Step(
            "What are the recall and the precision for the ill, as fractions?",
            [recall, precision],
            "Recall starts from those who are ill, and precision from those who are called ill.",
            [
                "Recall is the share of the ill who are found: "
                r"$R = \frac{@found}{@found + @missed} = @recall$.",
                "Precision is the share of the alarms that are right: "
                r"$P = \frac{@found}{@found + @alarms} = @precision$.",
            ],
            [
                Mistake(
                    "Swapped", [precision, recall], "Recall uses a row, and precision a column."
                ),
                Mistake(
                    "The other class",
                    [Fraction(cleared, n - ill), Fraction(cleared, cleared + missed)],
                    "Those are the recall and the precision for the healthy.",
                ),
            ],
            final=True,
        ),
        Step(
            "What accuracy would you get by calling everyone healthy?",
            majority,
            "That rule is right about all who really are healthy, whatever our classifier said.",
            [
                "It is right about the whole second row, so its accuracy is "
                r"$M = \frac{@alarms + @cleared}{@n} = @majority$.",
                "Since $A > M$, the classifier beats a rule that never looks at the patient."
                if accuracy > majority
                else r"Since $A \le M$, accuracy alone would prefer a rule that finds nobody ill.",
            ],
            [
                Mistake(
                    "A column", Fraction(cleared + missed, n), "Count who is healthy in truth."
                ),
                Mistake("One cell", Fraction(cleared, n), "The false alarms are healthy too."),
                in_per_cent(majority),
            ],
            final=True,
        ),
    ]
    given = "A classifier is tested on $@n$ people, of whom a few are ill.\n\n@matrix"
    matrix = Table(
        {
            "": ["called ill", "called healthy"],
            phrase("ill"): [found, missed],
            phrase("healthy"): [alarms, cleared],
        }
    )
    blanks = {"n": n, "matrix": matrix, "found": found, "missed": missed, "alarms": alarms}
    blanks |= {"cleared": cleared, "accuracy": accuracy, "majority": majority}
    return Task(given, steps, blanks | {"recall": recall, "precision": precision})
