from reportgen.loading.readers import TaskReader

READER = TaskReader(recipe=lambda planning: planning.with_classes(planning.classes.labels))
