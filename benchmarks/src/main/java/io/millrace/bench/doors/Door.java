package io.millrace.bench.doors;

import java.util.Locale;

/** What is measured in one JVM. */
enum Door {
    STORES,
    GLOBAL,
    TRIGGERS,
    DRIVER,
    START;

    void measure(Visit visit) {
        switch (this) {
            case STORES -> StoreQueries.measure(visit);
            case GLOBAL -> GlobalTables.measure(visit);
            case TRIGGERS -> EarlyResults.measure(visit);
            case DRIVER -> DriverTests.measure(visit);
            case START -> FirstOutput.measure(visit);
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
