"""`course-svm check` and Validate: grade one notebook for its author, and record nothing."""
