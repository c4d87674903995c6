import branewalk


def primes(most=30):
    landscape = branewalk.Landscape("primes", {"most": most})
    landscape.coordinate("n", 2, most)
    landscape.target("prime", lambda point: all(point["n"] % d for d in range(2, point["n"])))
    landscape.observable("digits", lambda point: [int(digit) for digit in str(point["n"])])
    landscape.observable("root", lambda point: point["n"] ** 0.5)
    return landscape
