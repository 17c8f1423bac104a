claims <- function(n = 600) {
  data <- data.frame(
    x = rnorm(n, 10),
    z = runif(n),
    age = sample(20:70, n, TRUE),
    region = sample(c("north", "east", "south", "west"), n, TRUE),
    plan = factor(sample(3, n, TRUE), 3:1, c("gold", "silver", "bronze")),
    urban = runif(n) > 0.4,
    years = runif(n, 0.5, 2),
    w = sample(0:3, n, TRUE),
    firm = sort(sample(n %/% 10, n, TRUE))
  )
  mu <- data$years * exp(data$x / 10 + data$z / 2 - data$urban / 3)
  data$y <- rnbinom(n, 5, mu = mu)
  data
}

# Runs of rows that keep each firm whole.
split_firms <- function(data, count = 4) {
  unname(split(data, cut(data$firm, count)))
}

in_parts <- function(frames, cluster = NULL) {
  data_parts(frames, identity, cluster)
}

save_parts <- function(frames, write = saveRDS, env = parent.frame()) {
  folder <- withr::local_tempdir("parts", .local_envir = env)
  files <- file.path(folder, paste0("part", seq_along(frames)))
  Map(write, frames, files)
  files
}

# The fit to `parts` is that to the `frames` bound together.
expect_as_bound <- function(
  formula,
  frames,
  parts = in_parts(frames),
  family = quasipoisson,
  ...
) {
  call <- match.call(expand.dots = FALSE)
  fit_to <- function(data) {
    eval(as.call(c(qglm, formula, quote(family), quote(data), call$...)))
  }
  fit <- fit_to(parts)
  whole <- fit_to(do.call(rbind, frames))
  expect_same_fit(fit, whole, 1e-10)
  expect_identical(fit$xlevels, whole$xlevels)
}

temporary_files <- function() {
  list.files(tempdir(), "^quasifit", include.dirs = TRUE)
}

# As if the user had pressed Ctrl-C.
interrupt_process <- function(pid = Sys.getpid()) {
  tools::pskill(pid, tools::SIGINT)
}

was_interrupted <- function(expr) {
  tryCatch(is.null(force(expr)) && FALSE, interrupt = function(i) TRUE)
}
