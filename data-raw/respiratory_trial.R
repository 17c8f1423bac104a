# The respiratory trial of Koch et al. (1990), from the copy in geepack. There
# patients are numbered within centres; here each has a number of their own.
source <- geepack::respiratory
patient <- paste(source$center, source$id)
respiratory_trial <- data.frame(
  centre = source$center,
  id = match(patient, unique(patient)),
  treat = relevel(source$treat, "P"),
  sex = source$sex,
  age = source$age,
  baseline = source$baseline,
  visit = source$visit,
  outcome = source$outcome
)
save(respiratory_trial, file = "data/respiratory_trial.rda", compress = "xz")
