"""Files as people save them: what the classroom and a learner's own table both need."""
