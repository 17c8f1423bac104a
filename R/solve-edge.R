# Solutions on the edge of the valid means.

# Responses on an edge are moved inward by ever less. That is a log barrier:
# each solution is interior, and they converge to the one that is sought.
approach_edge <- function(problem, start) {
  inside <- problem
  inside$settings$stop_at_edge <- FALSE
  inside$settings$patience <- 15L
  reached <- NULL
  for (shift in edge_shifts(problem$engine)) {
    inside$source <- modify_chunks(
      problem$source,
      move_inward,
      problem$engine,
      shift
    )
    solution <- follow(inside, start)
    if (solution$status != "converged" || !is.null(solution$certificate)) {
      # Rounding can bar the last stages, by which time they change little.
      return(if (shift < 1e-8 && !succeeded(solution)) reached else solution)
    }
    solution$distance <- edge_distance(problem, solution)
    solution$boundary <- solution$distance < (reached$distance %||% 0) / 2
    solution$iterations <- solution$iterations + (reached$iterations %||% 0L)
    reached <- solution
    start <- solution[c("basis", "coordinates")]
  }
  reached
}

# The last leaves the predictor about 1e-12 from the edge. Under a square root
# link, that takes a mean of 1e-24.
edge_shifts <- function(engine) {
  exponent <- if (identical(engine$edges, 0)) engine$link$exponent
  10^-c(1, seq(2, 12 / min(max(exponent %||% 1, 0.25), 1), by = 2))
}

move_inward <- function(chunk, engine, shift) {
  on_edge <- chunk$y %in% engine$edges
  chunk$y <- chunk$y + on_edge * shift * (engine$constant[1L] - chunk$y)
  chunk
}

# The least distance of a mean from an edge, over that of the constant mean.
edge_distance <- function(problem, solution) {
  engine <- problem$engine
  core <- solution[c("basis", "coordinates")]
  means <- unlist(map_chunks(problem$source, mean_range, engine, core))
  min(
    Inf,
    abs(outer(engine$edges, means, "-") / (engine$edges - engine$constant[1L]))
  )
}

mean_range <- function(chunk, engine, core) {
  mu <- core_fitted(chunk, engine, core, only_means, runtime())$mu
  if (length(mu) > 0L) c(min(mu), max(mu))
}
