from ._kind import Kind

KIND = Kind()
