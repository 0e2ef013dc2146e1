package org.apache.kafka.streams.kstream;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** When a windowed aggregation sends results downstream. */
public interface EmitStrategy {
    Logger log = LoggerFactory.getLogger(EmitStrategy.class);

    /** The strategies by name. */
    enum StrategyType {
        ON_WINDOW_UPDATE,
        ON_WINDOW_CLOSE;

        public static EmitStrategy forType(StrategyType type) {
            return switch (type) {
                case ON_WINDOW_UPDATE -> onWindowUpdate();
                case ON_WINDOW_CLOSE -> onWindowClose();
            };
        }
    }

    StrategyType type();

    /** One final result per window, once its grace period has passed. Not for windows that never close. */
    static EmitStrategy onWindowClose() {
        return () -> StrategyType.ON_WINDOW_CLOSE;
    }

    /** A result whenever a window changes, subject to caching. This is the default. */
    static EmitStrategy onWindowUpdate() {
        return () -> StrategyType.ON_WINDOW_UPDATE;
    }
}
