# Crowder's (1978) Orobanche data, with a line for each seed and extract.
plates <- c(5, 6, 5, 5)
germination <- data.frame(
  plate = 1:21,
  seed = rep(gl(2, 2, labels = c("O75", "O73")), plates),
  extract = rep(gl(2, 1, 4, labels = c("bean", "cucumber")), plates),
  germinated = as.integer(c(
    c(10, 23, 23, 26, 17),
    c(5, 53, 55, 32, 46, 10),
    c(8, 10, 8, 23, 0),
    c(3, 22, 15, 32, 3)
  )),
  n = as.integer(c(
    c(39, 62, 81, 51, 39),
    c(6, 74, 72, 51, 79, 13),
    c(16, 30, 28, 45, 4),
    c(12, 41, 30, 51, 7)
  ))
)
save(germination, file = "data/germination.rda", compress = "xz")
