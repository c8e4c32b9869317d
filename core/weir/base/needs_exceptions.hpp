// A public header leaves out all the rest without exceptions, so that this error is not buried in others.
#pragma once

#ifndef __cpp_exceptions
#error "weir reports failures by exceptions: compile the files that include it without -fno-exceptions"
#endif
