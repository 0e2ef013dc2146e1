package io.millrace.console.ops;

import io.millrace.config.ConsoleSettings;
import io.millrace.config.MillraceSettings;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.StreamsConfig;

/** The settings that the application gave. A secret can have any name, so a value shows only if it is known to be none. */
public final class ShownSettings {
    private static final String HIDDEN = "[hidden]";
    private static final Pattern CLIENT = Pattern.compile("^(((main|restore|global)\\.)?consumer|producer|admin)\\.");
    /** These may hold credentials although their type is plain text, as a URL can. */
    private static final Pattern SECURITY = Pattern.compile("sasl\\.(?!mechanism$).*");

    /** Kafka lists them only as constants. None is a secret. */
    private static final List<String> TOPIC_SETTINGS = topicSettings();

    private ShownSettings() {}

    private static List<String> topicSettings() {
        List<String> names = new ArrayList<>();
        for (Field field : TopicConfig.class.getFields()) {
            try {
                if (field.getName().endsWith("_CONFIG") && field.get(null) instanceof String name) {
                    names.add(name);
                }
            } catch (IllegalAccessException e) {
                throw new LinkageError("A public constant cannot be read", e);
            }
        }
        return names;
    }

    public static SortedMap<String, String> of(StreamsConfig config) {
        Map<String, Boolean> harmless = new HashMap<>();
        MillraceSettings.names().forEach(name -> harmless.put(name, true));
        for (ConfigDef known : List.of(
                StreamsConfig.configDef(),
                ConsumerConfig.configDef(),
                ProducerConfig.configDef(),
                AdminClientConfig.configDef(),
                ConsoleSettings.addTo(new ConfigDef()))) {
            known.configKeys()
                    .forEach((name, key) -> harmless.merge(
                            name,
                            key.type != ConfigDef.Type.PASSWORD
                                    && !SECURITY.matcher(name).matches(),
                            Boolean::logicalAnd));
        }
        TOPIC_SETTINGS.forEach(name -> harmless.put(StreamsConfig.topicPrefix(name), true));
        SortedMap<String, String> shown = new TreeMap<>();
        config.originals().forEach((name, value) -> {
            boolean shows = harmless.getOrDefault(CLIENT.matcher(name).replaceFirst(""), false);
            shown.put(name, shows ? text(value) : HIDDEN);
        });
        return shown;
    }

    /** An object of the application's may print anything. */
    private static String text(Object value) {
        if (value instanceof List<?> list) {
            return String.join(",", list.stream().map(ShownSettings::text).toList());
        }
        if (value == null || value instanceof String || value instanceof Number || value instanceof Boolean) {
            return String.valueOf(value);
        }
        return (value instanceof Class<?> type ? type : value.getClass()).getName();
    }
}
