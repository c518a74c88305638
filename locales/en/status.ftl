activity_crashed = Crashed
activity_interrupted = Interrupted
