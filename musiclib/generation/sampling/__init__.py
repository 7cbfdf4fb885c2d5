"""Drawing a tune's events from a model, weighted so that they keep to the plan."""
