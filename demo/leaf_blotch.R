# Wedderburn's analysis of leaf blotch on barley. Four proportions are exactly
# zero, and the variance is proportional to mu^2 (1 - mu)^2.
library(quasifit)

fit <- qglm(proportion ~ site + variety, quasi_wedderburn(), leaf_blotch)
print(summary(fit), digits = 6)
