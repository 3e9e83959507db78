"""The proxy: it stands in for the cluster's URL, and gives documents their rubric on their way in."""
