"""Bayes classifiers over any table. NumPy only; they follow scikit-learn's conventions."""

from actionrec.bayes.base import Classifier
from actionrec.bayes.binning import QuantileBinner
from actionrec.bayes.continuous import GaussianNB, KernelNB
from actionrec.bayes.discrete import AODE, SPODE, TAN, NaiveBayes

__all__ = ["AODE", "SPODE", "TAN", "Classifier", "GaussianNB", "KernelNB", "NaiveBayes", "QuantileBinner"]
