package io.millrace.examples.flights;

import io.millrace.examples.flights.FlightsTopology.Airport;
import io.millrace.examples.flights.FlightsTopology.Flight;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** At least one flight, and airports by code that include every flight's origin. */
public record Timetable(List<Flight> flights, Map<String, Airport> airports) {
    /** Reads both files in full, so that a fault in either is reported before anything is started. */
    public static Timetable read(Path flightsFile, Path airportsFile) {
        Map<String, Airport> airports = new AirportsFile(airportsFile).read();
        return new Timetable(new FlightsFile(flightsFile, airports, airportsFile).read(), airports);
    }

    List<Flight> inOrderOfDeparture() {
        return flights.stream()
                .sorted(Comparator.comparingLong(Flight::departureMs))
                .toList();
    }
}
