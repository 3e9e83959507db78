"""References between documents: who cites, amends, repeals or corrects whom."""
