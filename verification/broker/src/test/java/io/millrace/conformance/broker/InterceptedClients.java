package io.millrace.conformance.broker;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsResult;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/** Real clients whose every call passes through the test, which may count it, fail it or change its answer. */
final class InterceptedClients extends DefaultKafkaClientSupplier {
    /** A call of the client with these settings. */
    record Call(Map<String, Object> settings, String method, Callable<Object> real) {
        Object proceed() throws Exception {
            return real.call();
        }
    }

    interface Interceptor {
        Object answer(Call call) throws Exception;
    }

    private final Interceptor interceptor;

    InterceptedClients(Interceptor interceptor) {
        this.interceptor = interceptor;
    }

    /** Clients that give the changed answer about each topic that is described. */
    static InterceptedClients describing(UnaryOperator<KafkaFuture<TopicDescription>> change) {
        return new InterceptedClients(call -> {
            Object answer = call.proceed();
            if (!(answer instanceof DescribeTopicsResult described)) {
                return answer;
            }
            Map<String, KafkaFuture<TopicDescription>> topics = new HashMap<>(described.topicNameValues());
            topics.replaceAll((name, topic) -> change.apply(topic));
            return new DescribeTopicsResult(null, topics) {};
        });
    }

    @Override
    public Admin getAdmin(Map<String, Object> settings) {
        return intercept(Admin.class, super.getAdmin(settings), settings);
    }

    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> settings) {
        return intercept(Producer.class, super.getProducer(settings), settings);
    }

    @Override
    public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
        return intercept(Consumer.class, super.getConsumer(settings), settings);
    }

    @SuppressWarnings("unchecked") // The proxy has the interface of the client that it stands for.
    private <T> T intercept(Class<? super T> type, T client, Map<String, Object> settings) {
        return (T) Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            try {
                return interceptor.answer(new Call(settings, method.getName(), () -> method.invoke(client, arguments)));
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }
}
