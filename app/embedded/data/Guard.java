package trialsift;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.core.common.io.stream.NamedWriteableRegistry;
import org.opensearch.core.rest.RestStatus;
import org.opensearch.plugins.ActionPlugin;
import org.opensearch.plugins.NetworkPlugin;
import org.opensearch.plugins.Plugin;
import org.opensearch.rest.BytesRestResponse;
import org.opensearch.rest.RestChannel;
import org.opensearch.rest.RestHandler;
import org.opensearch.rest.RestRequest;
import org.opensearch.transport.TransportInterceptor;
import org.opensearch.transport.TransportRequest;
import org.opensearch.transport.TransportRequestHandler;
import org.opensearch.transport.client.node.NodeClient;

/**
 * Every local user and every web page can reach a loopback port. So HTTP requests need the key,
 * and the port that nodes use among themselves takes no request at all.
 */
public class Guard extends Plugin implements ActionPlugin, NetworkPlugin {
    /** Of the whole Authorization header. Null for an engine that was launched without a key. */
    private static final String DIGEST = System.getProperty("trialsift.authorization.sha256");

    private static final String REFUSAL = "{\"error\":\"The key is missing or wrong.\",\"status\":401}";

    @Override
    public UnaryOperator<RestHandler> getRestHandlerWrapper(ThreadContext context) {
        return DIGEST == null ? null : KeyCheck::new;
    }

    @Override
    public List<TransportInterceptor> getTransportInterceptors(NamedWriteableRegistry registry, ThreadContext context) {
        return DIGEST == null ? List.of() : List.of(new OwnNodeOnly());
    }

    private static class KeyCheck extends RestHandler.Wrapper {
        KeyCheck(RestHandler handler) {
            super(handler);
        }

        @Override
        public void handleRequest(RestRequest request, RestChannel channel, NodeClient client) throws Exception {
            if (isKey(request.header("Authorization"))) {
                super.handleRequest(request, channel, client);
            } else {
                channel.sendResponse(new BytesRestResponse(RestStatus.UNAUTHORIZED, "application/json", REFUSAL));
            }
        }

        private static boolean isKey(String header) throws NoSuchAlgorithmException {
            if (header == null) {
                return false;
            }
            byte[] given = MessageDigest.getInstance("SHA-256").digest(header.getBytes(StandardCharsets.UTF_8));
            return MessageDigest.isEqual(given, HexFormat.of().parseHex(DIGEST));
        }
    }

    private static class OwnNodeOnly implements TransportInterceptor {
        @Override
        public <T extends TransportRequest> TransportRequestHandler<T> interceptHandler(
                String action, String executor, boolean isForced, TransportRequestHandler<T> handler) {
            return (request, channel, task) -> {
                // What a node sends to itself never touches the network.
                if (!"direct".equals(channel.getChannelType())) {
                    throw new IllegalStateException("This engine takes no requests from other nodes.");
                }
                handler.messageReceived(request, channel, task);
            };
        }
    }
}
