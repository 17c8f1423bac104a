# Values that no argument should be able to turn into an unclassed error.
odd_values <- list(
  null = NULL,
  empty = numeric(),
  missing = NA,
  not_a_number = NaN,
  infinite = Inf,
  negative = -1,
  zero = 0,
  huge = 1e300,
  pair = c(0.5, 0.25),
  text = "a `b` \u00e9",
  texts = letters,
  flag = TRUE,
  level = factor("a"),
  complex = 1i,
  date = as.Date("2020-01-01"),
  list = list(1, "a"),
  matrix = diag(2),
  frame = data.frame(a = 1:2),
  closure = function(...) NULL,
  formula = ~1
)

# The value of `expr`, or NULL after one of our own errors. What else it signals
# goes on the list of faults.
attempt <- function(expr, label, log) {
  note <- function(condition) {
    log$faults <- c(
      log$faults,
      paste0(label, ": ", conditionMessage(condition))
    )
    NULL
  }
  tryCatch(
    withCallingHandlers(
      expr,
      warning = function(condition) {
        if (!inherits(condition, "quasifit_warning")) {
          note(condition)
        }
        invokeRestart("muffleWarning")
      },
      message = function(condition) invokeRestart("muffleMessage")
    ),
    quasifit_error = function(condition) NULL,
    error = note
  )
}

expect_no_faults <- function(log) {
  expect(is.null(log$faults), paste(log$faults, collapse = "\n"))
}

# Calls `f` with each odd value in turn as each of its arguments.
try_odd_arguments <- function(f, name, valid, log) {
  arguments <- setdiff(union(names(valid), names(formals(f))), "...")
  for (argument in arguments) {
    for (odd in names(odd_values)) {
      given <- replace(valid, argument, odd_values[odd])
      label <- sprintf("%s(%s = %s)", name, argument, odd)
      attempt(capture.output(print(do.call(f, given))), label, log)
    }
  }
}

# A few rows, whose columns have awkward names and often awkward values.
degenerate_rows <- function() {
  n <- sample(c(0, 1, 2, 3, 6, 12, 30), 1, prob = c(1, 1, 1, 1, 2, 4, 4))
  spoil <- function(x) {
    some <- seq_len(n) %in% sample(max(n, 1), 1)
    switch(
      sample(20, 1),
      rep(x[1], n),
      replace(x, some, NA),
      rep(NA, n),
      replace(x, some, Inf),
      replace(x, some, 1e300),
      x * 1e-300,
      x > 0.5,
      as.character(round(x))
    ) %||%
      x
  }
  columns <- list(
    `the y` = spoil(rbinom(n, 1, 0.5)),
    `a \`b\`` = spoil(runif(n)),
    spoil(rnorm(n)),
    g = sample(c("x", "y y", "z"), n, TRUE),
    w = spoil(rep(1, n)),
    id = spoil(rep_len(1:6, n))
  )
  names(columns)[3] <- "\u00e2ge"
  list2DF(columns)
}

degenerate_formula <- function() {
  terms <- lapply(c("a `b`", "\u00e2ge", "g"), as.name)
  operator <- sample(c("+", "*"), 1)
  right <- Reduce(
    function(a, b) call(operator, a, b),
    sample(terms, sample(3, 1))
  )
  as.formula(call("~", as.name("the y"), right), parent.frame())
}
