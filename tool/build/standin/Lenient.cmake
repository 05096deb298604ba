# Makes every package optional.
if(NOT COMMAND _find_package)
  macro(find_package)
    set(smfit_arguments ${ARGV})
    list(TRANSFORM smfit_arguments REPLACE "^REQUIRED$" QUIET)
    list(FIND smfit_arguments COMPONENTS smfit_at)
    list(FIND smfit_arguments QUIET smfit_quiet)
    # Components may follow REQUIRED without a keyword of their own.
    if(smfit_at LESS 0 AND smfit_quiet GREATER 0)
      list(TRANSFORM smfit_arguments REPLACE "^QUIET$" "QUIET;COMPONENTS")
    endif()
    list(APPEND smfit_finding package)
    _find_package(${smfit_arguments})
    list(REMOVE_AT smfit_finding 0)
  endmacro()

  # A project's own find module may give up whether it is REQUIRED or not.
  function(message)
    if(NOT smfit_finding)
      _message(${ARGV} "")
    endif()
  endfunction()
endif()
