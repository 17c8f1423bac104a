# Separation: a direction of the coefficients that moves some rows toward the
# limit of the link at which their responses lie, and moves no other row. The
# fit has no maximum then. We prove that such a direction exists, and fit the
# other rows.

# Per row in use: -1 or 1 if its fit improves all the way to that infinity.
escape_sides <- function(chunk, engine) {
  y <- in_use(chunk, "y")
  sides <- numeric(length(y))
  for (end in which(!is.na(engine$link$limits))) {
    limit <- engine$link$limits[end]
    sides[(y - limit) * (engine$constant[1L] - limit) <= 0] <- c(-1, 1)[end]
  }
  sides
}

# A move is a `basis` with a direction as its `coordinates`.
row_moves <- function(chunk, move) {
  as.vector(core_multiply(chunk, move$basis, move$coordinates, runtime()))
}

# The largest moves toward and away from the rows' limits.
move_extremes <- function(chunk, engine, move) {
  moves <- row_moves(chunk, move)
  sides <- escape_sides(chunk, engine)
  c(max(0, sides * moves), max(0, abs(moves)[sides * moves <= 0]))
}

# A row escapes if each of the moves takes it further than that move's `cut`.
escaping <- function(chunk, engine, moves) {
  sides <- escape_sides(chunk, engine)
  Reduce(
    `&`,
    lapply(moves, function(move) sides * row_moves(chunk, move) > move$cut)
  )
}

drop_escaping <- function(chunk, engine, moves) {
  with_rows(chunk, used_rows(chunk)[!escaping(chunk, engine, moves)])
}

count_escaping <- function(chunk, engine, moves) {
  sum(escaping(chunk, engine, moves))
}

#' Prove separation from the last step, if it can be proved
#'
#' The rows that the step clearly moves are set aside. If the others leave some
#' directions free, the step is projected on those; it is a proof if it still
#' moves every row that was set aside.
#'
#' @return NULL, or a list of the `moves` that pick out the separated rows.
#' @noRd
certify_separation <- function(problem, solution) {
  engine <- problem$engine
  if (all(is.na(engine$link$limits)) || !is.finite(sum(solution$step))) {
    return(NULL)
  }
  step <- list(basis = solution$basis, coordinates = solution$step)
  extremes <- do.call(
    pmax,
    map_chunks(problem$source, move_extremes, engine, step)
  )
  step$cut <- max(20 * extremes[2L], 1e-9 * extremes[1L])
  if (extremes[1L] <= step$cut) {
    return(NULL)
  }
  moves <- list(step)
  count <- sum_chunks(problem$source, count_escaping, engine, moves)
  for (round in 1:3) {
    rest <- modify_chunks(problem$source, drop_escaping, engine, moves)
    basis <- core_rank(
      core_source(rest, engine),
      engine,
      step$basis$aliased,
      problem$options
    )$basis
    if (identical(basis$aliased, step$basis$aliased)) {
      break
    }
    moves <- c(moves, list(project_step(step, basis)))
    previous <- count
    count <- sum_chunks(problem$source, count_escaping, engine, moves)
    if (count == 0) {
      break
    }
    if (count == previous) {
      return(moves)
    }
  }
  NULL
}

# Keeps the step's coefficients in the columns that `basis` newly finds aliased.
project_step <- function(step, basis) {
  free <- which(basis$aliased & !step$basis$aliased)
  null_space <- basis_columns(basis, free)
  wanted <- core_to_coefficients(step$basis, step$coordinates)[free]
  direction <- null_space %*%
    (wanted / null_space[cbind(free, seq_along(free))])
  list(
    basis = step$basis,
    cut = step$cut / 2,
    coordinates = core_to_coordinates(step$basis, direction)
  )
}

solve_separated <- function(problem, solution, start) {
  whole <- problem$source
  full_basis <- solution$basis
  start$origin <- "response"
  start$aliased <- full_basis$aliased
  stages <- list()
  iterations <- 0L
  while (!is.null(solution$certificate)) {
    stages <- c(stages, list(solution$certificate))
    iterations <- iterations + solution$iterations
    problem$source <- modify_chunks(
      problem$source,
      drop_escaping,
      problem$engine,
      solution$certificate
    )
    solution <- solve_from_any_start(problem, start)
  }
  free <- which(solution$basis$aliased & !full_basis$aliased)
  space <- null_space(solution$basis, free, full_basis)
  found <- map_chunks(whole, escape_generators, problem$engine, stages, space)
  proof <- utils::tail(stages[[1L]], 1L)[[1L]]
  direction <- core_to_coefficients(proof$basis, proof$coordinates)[free]
  solution$separation <- c(
    space,
    list(
      generators = do.call(cbind, lapply(found, `[[`, "generators")),
      known = direction / space$coefficients[cbind(free, seq_along(free))],
      count = sum(vapply(found, `[[`, 0, "count"))
    )
  )
  solution$iterations <- iterations + solution$iterations
  solution$source <- problem$source
  solution
}

escape_generators <- function(chunk, engine, stages, space) {
  rest <- Reduce(
    function(rest, moves) drop_escaping(rest, engine, moves),
    stages,
    chunk
  )
  separated <- with_rows(chunk, setdiff(used_rows(chunk), rest$rows))
  list(
    generators = null_space_moves(
      separated,
      space,
      escape_sides(separated, engine)
    )$moves,
    count = length(separated$rows)
  )
}
