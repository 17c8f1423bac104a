# Separation: a direction of the coefficients that moves some rows toward the
# limit of the link at which their responses lie, and moves no other row. The
# fit has no maximum then. We prove that such a direction exists, fit the other
# rows, and work out which coefficients go where in the limit.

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

# Columns of the basis, as coefficients.
basis_columns <- function(basis, columns) {
  unit <- matrix(0, length(basis$scale), length(columns))
  unit[cbind(columns, seq_along(columns))] <- 1
  core_to_coefficients(basis, unit)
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

#' The directions that some aliased columns leave free
#'
#' @param basis A basis in which `columns` are aliased.
#' @param full_basis A basis of all rows, whose centres and scales say which
#'   entries are only rounding.
#' @return A list of a `basis` without derived columns, and the directions as
#'   its `coordinates` and as `coefficients`.
#' @noRd
null_space <- function(basis, columns, full_basis = basis) {
  frame <- identity_basis(length(basis$scale))
  frame[c("centre", "scale")] <- full_basis[c("centre", "scale")]
  raw <- basis_columns(basis, columns)
  coordinates <- raw / frame$scale
  coordinates[1L, ] <- coordinates[1L, ] + colSums(raw * frame$centre)
  coordinates <- t(clean_rows(t(coordinates), floor = 0))
  coefficients <- core_to_coefficients(frame, coordinates)
  cancelled <- colSums(abs(coefficients * frame$centre))
  coefficients[1L, abs(coefficients[1L, ]) < 1e-11 * cancelled] <- 0
  list(basis = frame, coordinates = coordinates, coefficients = coefficients)
}

# Scales each row to a largest entry of 1, once entries that are negligible
# beside that or beside `floor` are zero.
clean_rows <- function(x, floor = 1) {
  size <- abs(x)
  largest <- size[cbind(seq_len(nrow(x)), max.col(size, "first"))]
  x[size <= 1e-9 * pmax(largest, floor)] <- 0
  x / (largest + (largest == 0))
}

#' How the rows in use move in a null space
#'
#' @param sides Numbers that multiply the rows.
#' @return A list of the distinct `moves` as columns, and each row's `index`
#'   among them: 0 for a row that does not move, and NA for an incomplete one.
#' @noRd
null_space_moves <- function(chunk, space, sides = 1) {
  rows <- used_rows(chunk)
  sides <- rep_len(sides, length(rows))
  size <- ncol(space$coordinates)
  moves <- matrix(0, size, 1L)
  keys <- 0
  index <- integer(length(rows))
  batch_size <- 2^22 %/% size
  for (first in seq(
    1,
    by = batch_size,
    length.out = ceiling(length(rows) / batch_size)
  )) {
    batch <- first:min(length(rows), first + batch_size - 1)
    x <- core_multiply(
      with_rows(chunk, rows[batch]),
      space$basis,
      space$coordinates,
      runtime()
    )
    x <- clean_rows(x * sides[batch])
    key <- as.vector(x %*% sin(seq_len(size)))
    new <- !duplicated(key) & !key %in% keys & !is.na(key)
    moves <- cbind(moves, t(x[new, , drop = FALSE]))
    keys <- c(keys, key[new])
    index[batch] <- match(key, keys) - 1L
  }
  list(moves = moves[, -1L, drop = FALSE], index = index)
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

# Inf, -Inf or NA for each column of `moves`.
limits_of <- function(separation, moves) {
  signs <- core_signs_over_cone(
    separation$generators,
    separation$known,
    moves,
    runtime()
  )
  c(-Inf, NA, Inf)[signs + 2L]
}

limit_coefficients <- function(coefficients, separation) {
  diverging <- diverging_columns(separation)
  moves <- t(separation$coefficients[diverging, , drop = FALSE])
  replace(coefficients, diverging, limits_of(separation, moves))
}

diverging_columns <- function(separation) {
  which(rowSums(separation$coefficients != 0) > 0)
}

# The linear predictor of any rows, in the limit if the fit is separated.
limit_predictor <- function(chunk, core, separation) {
  eta <- linear_predictor(chunk, core)
  if (is.null(separation)) {
    return(eta)
  }
  found <- null_space_moves(chunk, separation)
  eta + c(0, limits_of(separation, found$moves))[found$index + 1L]
}

#' @param rows Number: the rows of positive weight.
#' @noRd
warn_separation <- function(separation, names, rows) {
  columns <- column_labels(names, diverging_columns(separation))
  warn(
    "separation",
    "The data are separated: ", as_count(separation$count), " of the ",
    as_count(rows), " rows can be fitted exactly, so there is no finite ",
    "estimate for ", enumerate(columns), ". ",
    if (separation$count < rows) "Any other estimates come from the rest. ",
    "Use `penalty = \"jeffreys\"` for finite estimates.",
    data = list(columns = columns)
  )
}
