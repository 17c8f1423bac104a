# Constructed counts, not field data: twelve plots for each insecticide.
insects <- data.frame(
  insecticide = gl(4, 12, labels = LETTERS[1:4]),
  count = as.integer(c(
    c(9, 11, 12, 20, 11, 14, 22, 21, 15, 6, 11, 9),
    c(14, 10, 7, 7, 5, 20, 21, 15, 13, 10, 17, 14),
    c(5, 18, 4, 2, 2, 15, 3, 2, 2, 3, 0, 6),
    c(11, 3, 2, 16, 3, 1, 1, 9, 8, 8, 9, 5)
  ))
)
save(insects, file = "data/insects.rda", compress = "xz")
