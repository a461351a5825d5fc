from connectors import *
