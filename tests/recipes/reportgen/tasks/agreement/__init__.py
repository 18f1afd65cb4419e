"""Classes, judged on Cohen's kappa."""
