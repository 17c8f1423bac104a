# What a formula needs of the caller's environments, for use on a worker.

#' The functions and constants that some expressions use
#'
#' The rest of `env` stays behind. A function of the user's gets such a scope of
#' its own, since one name may mean different things in different places.
#' @noRd
portable_scope <- function(expressions, env) {
  homes <- list()
  scopes <- list()
  carry <- function(expressions, home, wanted) {
    k <- Position(function(known) identical(known, home), homes)
    if (is.na(k)) {
      k <- length(homes) + 1L
      homes[[k]] <<- home
      scopes[[k]] <<- new.env(parent = globalenv())
    }
    scope <- scopes[[k]]
    for (name in unlist(lapply(expressions, all.names))) {
      if (!exists(name, scope, inherits = FALSE) && wanted(name, home)) {
        # Bound first, for a function that calls itself.
        scope[[name]] <- get(name, home)
        if (is_users_function(scope[[name]])) {
          scope[[name]] <- carry_function(scope[[name]])
        }
      }
    }
    scope
  }
  carry_function <- function(f) {
    wanted <- function(name, home) {
      !name %in% names(formals(f)) && is_portable(name, home, enclosed = TRUE)
    }
    code <- Filter(is.language, c(as.list(formals(f)), body(f)))
    `environment<-`(f, carry(code, environment(f), wanted))
  }
  carry(expressions, env, is_portable)
}

is_users_function <- function(x) {
  typeof(x) == "closure" && identical(topenv(environment(x)), globalenv())
}

# A large object may only share a column's name, and would travel for nothing.
# What a closure has `enclosed` is taken to be needed.
is_portable <- function(name, env, enclosed = FALSE) {
  found <- or_null(list(get(name, env)))
  if (is.null(found) || identical(found, or_null(list(get(name, baseenv()))))) {
    return(FALSE)
  }
  x <- found[[1L]]
  is.function(x) ||
    (enclosed && !identical(x, get0(name, globalenv()))) ||
    (!is.environment(x) && utils::object.size(x) <= 1e6)
}
