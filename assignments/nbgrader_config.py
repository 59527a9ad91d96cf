"""Settings of this course, read by both `course-svm` and `nbgrader`."""

from course_svm.classroom import configure

c = get_config()  # noqa: F821
configure(c)  # gives `nbgrader autograde` and Formgrader the repairs and the confinement

c.CourseDirectory.course_id = "svm"

# Choices and proof orders say at once whether they are right. After a change, release again.
# c.Release.instant_choices = True  # False keeps the verdict until the work is graded

# Limits on each submission, at their defaults. After a change, `grade` grades everyone again.
# c.Execute.timeout = 30            # seconds for one cell
# c.Grading.notebook_seconds = 600  # seconds for one notebook
# c.Grading.memory_mb = 2000
# c.Grading.output_mb = 2           # kept from one cell
# c.Grading.file_mb = 100           # one file that the code writes
# c.Grading.submission_mb = 100     # everything that one student hands in

# What a submission's code may reach besides its own folder and the installed software.
# c.Grading.readable = ["/data/for-this-course"]
# c.Grading.environment = ["NAME_OF_A_VARIABLE"]
# c.Grading.confine = True          # False opens your files and the network to it.
#                                   # With True, only Linux runs students' code.

# Late work. It is worked out whenever `feedback`, `report` or `export` runs.
# c.Lateness.grace_minutes = 15
# c.Lateness.percent_per_day = 10   # of the assignment's maximum, for each day begun
# c.Lateness.flagged_days = 1       # for work that Canvas flags as late; unset, it gets no grade
# c.Lateness.extensions = {"ridge": {"ada": 2, "bo": "2027-03-12 17:00"}}  # days, or a due time
# c.Lateness.standing_extensions = {"cy": 2}  # days, on every assignment

# To use JupyterLab's Assignment List, name the exchange here and in the students' configuration.
# c.Exchange.root = "/srv/nbgrader/exchange"
