# The harmonic mean p-value beside harmonicmeanp. Windows have no peer, so their
# yardstick is one sum(1 / p): a ratio above 1/3 is under three times its time.
source("inst/benchmarks/harness.R")
need("harmonicmeanp")
set.seed(1)

peer <- function(p) harmonicmeanp::p.hmp(p, L = length(p))
p <- runif(1e7)
race(
  "1e7 p-values",
  function() hmp_test(p)$p.value,
  list(p.hmp = function() peer(p)),
  target = 10
)

few <- c(0.01, runif(9))
race(
  "10 p-values",
  function() hmp_test(few)$p.value,
  list(p.hmp = function() peer(few)),
  target = 1
)

p <- runif(1e6)
genes <- rep(1:1e5, each = 10)
labellings <- list(
  "1e5 groups of 10" = genes,
  "1e5 groups of 10, shuffled strings" = sample(sprintf("gene%06d", genes))
)
for (work in names(labellings)) {
  groups <- labellings[[work]]
  # The peer omits the floor at the harmonic mean.
  means <- c(10 / rowsum(1 / p, groups))
  race(
    work,
    function() tidy(hmp_test(p, groups = groups, adjust = FALSE))$p.value,
    list("tapply, p.hmp" = function() pmax(tapply(p, groups, peer), means)),
    target = 100
  )
}

p <- runif(6.5e6)
chromosome <- rep(paste0("chr", 1:20), each = 325000)
position <- c(replicate(20, sort(sample.int(1.5e8, 325000))))
for (width in c(6e4, 1e7)) {
  race(
    paste("1e5 windows over 6.5e6 positions, width", width),
    function() tidy(hmp_windows(p, position, width, 3e4, chromosome))$p.value,
    list("sum(1 / p)" = function() sum(1 / p)),
    target = 1 / 3,
    tolerance = NULL
  )
}
save_results("hmp")
