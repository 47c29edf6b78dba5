import { defineMessages } from '../define-messages.ts';

export const netMessages = defineMessages({
  'net.badUrl': [
    '"{{url}}" is not a valid HTTP URL. Write it as https://host:port.',
    '“{{url}}”不是有效的 HTTP URL。请写成 https://host:port。',
  ],
  'net.unknownHost': [
    'The host name {{host}} could not be resolved. Check its spelling, and your VPN.',
    '无法解析主机名 {{host}}。请检查拼写和 VPN。',
  ],
  'net.urlTooLong': [
    'The connection URL is longer than the limit of {{limit, number}} characters.',
    '连接 URL 超过了 {{limit, number}} 个字符的上限。',
  ],
  'net.noNodeReachable': [
    'None of the nodes could be reached: {{addresses}}. Check the addresses, and that the cluster is running.',
    '所有节点都无法访问：{{addresses}}。请检查地址，并确认集群正在运行。',
  ],
  'net.tooManyNodes': [
    'The connection URL lists more than the limit of {{limit}} nodes. A few nodes are enough for failover.',
    '连接 URL 列出的节点超过了 {{limit}} 个的上限。故障转移只需少量节点。',
  ],
  'net.mixedSchemes': [
    'The connection URL lists both http:// and https:// nodes. Use one scheme, so that a failover cannot disable TLS.',
    '连接 URL 同时列出了 http:// 和 https:// 节点。请使用同一种协议，以免故障转移后不再使用 TLS。',
  ],
  'net.fileTooLarge': [
    '{{file}} is larger than the limit of {{megabytes}} MB for a certificate, key or secret. Check that it is the right file.',
    '{{file}} 超过了证书、密钥或密码文件 {{megabytes}} MB 的上限。请确认文件是否正确。',
  ],
  'net.refused': [
    '{{address}} refused the connection. Check the port, and that the server is running.',
    '{{address}} 拒绝连接。请检查端口，并确认服务器正在运行。',
  ],
  'net.unreachable': [
    'There is no route to {{address}}. Check your network and VPN.',
    '无法到达 {{address}}。请检查网络和 VPN。',
  ],
  'net.connectTimeout': [
    'The connection to {{address}} timed out. A firewall may be blocking it: try a VPN or an SSH tunnel.',
    '连接 {{address}} 超时。可能被防火墙拦截，请尝试 VPN 或 SSH 隧道。',
  ],
  'net.noAnswer': [
    'The request to {{address}} timed out. Check that the server is healthy.',
    '{{address}} 响应超时。请检查服务器状态。',
  ],
  'net.responseTooLarge': [
    'A response from {{address}} exceeds the limit of {{megabytes}} MB. Exclude the largest rows or fields.',
    '{{address}} 的响应超过 {{megabytes}} MB 的上限。请排除最大的行或字段。',
  ],
  'net.broken': [
    'The connection to {{address}} was closed. Check the server and the network, and whether the server expects TLS.',
    '与 {{address}} 的连接已断开。请检查服务器和网络，并确认服务器是否要求 TLS。',
  ],
  'net.secretNotUtf8': [
    'The file {{file}} is not UTF-8 text. Save it again with the UTF-8 encoding.',
    '文件 {{file}} 不是 UTF-8 文本。请以 UTF-8 编码重新保存。',
  ],
  'net.secretEmpty': [
    'The file {{file}} is empty. Put the password or key in it.',
    '文件 {{file}} 是空的。请在其中写入密码或密钥。',
  ],
  'net.secretLines': [
    'The file {{file}} has several lines. Keep only the password or key in it.',
    '文件 {{file}} 有多行内容。请只保留密码或密钥。',
  ],
  'net.noHomeDirectory': [
    'The path {{file}} starts with ~, but this user has no home directory. Set HOME, or use an absolute path.',
    '路径 {{file}} 以 ~ 开头，但当前用户没有主目录。请设置 HOME，或使用绝对路径。',
  ],
  'net.unreadableFile': [
    'The file {{file}} cannot be read. Check its path and permissions.',
    '无法读取文件 {{file}}。请检查路径和权限。',
  ],

  'net.tls.unknownAuthority': [
    'The certificate of {{address}} was issued by an untrusted certificate authority. Give the connection its CA file: PEM, PKCS12 or JKS.',
    '{{address}} 的证书由不受信任的机构签发。请为连接指定 CA 文件（PEM、PKCS12 或 JKS）。',
  ],
  'net.tls.wrongName': [
    'The certificate of {{address}} is not for {{host}}. Connect by a name that the certificate lists.',
    '{{address}} 的证书不属于 {{host}}。请使用证书中列出的主机名连接。',
  ],
  'net.tls.expired': [
    "The certificate of {{address}} has expired or is not valid yet. Check the client's clock, or have it renewed.",
    '{{address}} 的证书已过期或尚未生效。请检查本机时钟，或请管理员更新证书。',
  ],
  'net.tls.clientCertificate': [
    '{{address}} requires a client certificate that it trusts. Add one to the connection.',
    '{{address}} 要求提供其信任的客户端证书。请为连接指定证书。',
  ],
  'net.tls.notSpoken': [
    '{{address}} does not use TLS. Use http:// instead of https://, or remove ssl=true.',
    '{{address}} 未使用 TLS。请将 https:// 改为 http://，或去掉 ssl=true。',
  ],
  'net.tls.noHandshake': [
    '{{address}} did not complete a TLS handshake. If it has no TLS, use http:// or remove ssl=true.',
    '{{address}} 未完成 TLS 握手。如果它未启用 TLS，请改用 http:// 或去掉 ssl=true。',
  ],
  'net.tls.failed': [
    'TLS with {{address}} failed. The server may require a client certificate, or a version older than TLS 1.2.',
    '与 {{address}} 的 TLS 协商失败。服务器可能要求客户端证书，或只支持低于 TLS 1.2 的版本。',
  ],
  'net.tls.badStore': ['{{file}} is not a PEM, PKCS12 or JKS file.', '{{file}} 不是 PEM、PKCS12 或 JKS 文件。'],
  'net.tls.storePassword': ['The password for {{file}} is missing or wrong.', '{{file}} 的密码缺失或错误。'],
  'net.tls.noCertificate': ['{{file}} contains no certificate.', '{{file}} 中没有证书。'],
  'net.tls.noKey': [
    '{{file}} does not contain both a certificate and its key. Specify the key file too.',
    '{{file}} 未同时包含证书及其私钥。请同时指定私钥文件。',
  ],
  'net.tls.badKey': [
    'The key for {{file}} cannot be used. Check its password, and that it belongs to the certificate.',
    '{{file}} 的私钥无法使用。请检查密码，并确认私钥与证书匹配。',
  ],

  'net.proxy.login': [
    "The proxy {{proxy}} rejected the login. Check the proxy's user and password.",
    '代理 {{proxy}} 拒绝登录。请检查代理的用户名和密码。',
  ],
  'net.proxy.refused': [
    'The proxy {{proxy}} rejected the tunnel to {{address}} (HTTP {{status}}).',
    '代理 {{proxy}} 未能连接到 {{address}}（HTTP {{status}}）。',
  ],

  'net.http.notSpoken': [
    '{{address}} did not return an HTTP response. Check the port, and whether it needs https://.',
    '{{address}} 的响应不是 HTTP。请检查端口，以及是否需要 https://。',
  ],
  'net.http.badRequest': [
    'A request to {{address}} contains a character that HTTP does not allow. Check the URL and the login for line breaks.',
    '发往 {{address}} 的请求含有 HTTP 不允许的字符。请检查 URL 和登录信息中是否有换行。',
  ],
  'net.http.unauthorized': [
    '{{address}} rejected the login (HTTP 401). Check the user and password, or the API key.',
    '{{address}} 拒绝登录（HTTP 401）。请检查用户名和密码，或 API 密钥。',
  ],
  'net.http.wantsKerberos': [
    '{{address}} requires a Kerberos login (HTTP 401). Switch the connection to Kerberos.',
    '{{address}} 要求 Kerberos 登录（HTTP 401）。请将连接改为 Kerberos。',
  ],
  'net.http.forbidden': [
    'This account may not use {{path}} on {{address}} (HTTP 403). Request permission for that path.',
    '此账号无权访问 {{address}} 上的 {{path}}（HTTP 403）。请申请相应权限。',
  ],
  'net.http.notFound': [
    '{{address}} has no resource at {{path}} (HTTP 404). Check the path in the URL.',
    '{{address}} 上不存在 {{path}}（HTTP 404）。请检查 URL 中的路径。',
  ],
  'net.http.tooLarge': [
    '{{address}} rejected a request as too large (HTTP 413).',
    '{{address}} 因请求过大而拒绝（HTTP 413）。',
  ],
  'net.http.overloaded': [
    '{{address}} is overloaded or not ready (HTTP {{status}}). Try again later.',
    '{{address}} 负载过高或尚未就绪（HTTP {{status}}）。请稍后重试。',
  ],
  'net.http.gateway': [
    'The gateway at {{address}} received no valid response from its upstream server (HTTP {{status}}).',
    '{{address}} 的网关未收到后端服务器的响应（HTTP {{status}}）。',
  ],
  'net.http.redirected': [
    '{{address}} redirects to {{location}}, and credentials are never forwarded on a redirect. If you trust that address, put it in the connection.',
    '{{address}} 重定向到 {{location}}，登录信息不会随重定向发送。如果信任该地址，请将其填入连接。',
  ],
  'net.http.status': [
    '{{address}} returned HTTP {{status}} for {{path}}.',
    '{{address}} 对 {{path}} 返回了 HTTP {{status}}。',
  ],

  'net.thrift.notSpoken': [
    '{{address}} did not respond with the expected Thrift protocol. Check the port and the transport.',
    '{{address}} 的响应不是预期的 Thrift 格式。请检查端口和传输方式。',
  ],
  'net.thrift.refused': [
    '{{address}} could not execute the Thrift method {{method}}.',
    '{{address}} 无法执行调用 {{method}}。',
  ],

  'net.sasl.refused': [
    '{{address}} rejected the login. Check the user and password, or the Kerberos principal.',
    '{{address}} 拒绝登录。请检查用户名和密码，或 Kerberos 主体。',
  ],
  'net.sasl.mechanism': [
    '{{address}} does not offer the {{mechanism}} login. Switch between a password and Kerberos.',
    '{{address}} 不支持 {{mechanism}} 登录。请在密码和 Kerberos 之间切换。',
  ],
  'net.sasl.foundHttp': [
    '{{address}} uses HTTP, not Thrift. Check the port.',
    '{{address}} 使用的是 HTTP 而不是 Thrift。请检查端口。',
  ],
  'net.sasl.foundTls': ['{{address}} uses TLS. Enable TLS in the URL.', '{{address}} 使用 TLS。请在 URL 中启用 TLS。'],

  'net.kerberos.unavailable': [
    'The Kerberos library could not be loaded. Install MIT Kerberos (on Debian, libgssapi-krb5-2).',
    '无法加载 Kerberos 库。请安装 MIT Kerberos（Debian 上为 libgssapi-krb5-2）。',
  ],
  'net.kerberos.noTicket': [
    'There is no Kerberos ticket. Run kinit, or give the connection a keytab.',
    '没有 Kerberos 票据。请运行 kinit，或为连接指定 keytab。',
  ],
  'net.kerberos.expired': [
    'The Kerberos ticket has expired. Run kinit again, or give the connection a keytab.',
    'Kerberos 票据已过期。请重新运行 kinit，或为连接指定 keytab。',
  ],
  'net.kerberos.keytab': [
    'No Kerberos ticket could be obtained with the keytab {{file}}. Check that it is current and contains your principal.',
    '无法用 keytab {{file}} 获取票据。请确认它未过期且包含你的主体。',
  ],
  'net.kerberos.keytabUnsupported': [
    'On this system a keytab cannot be used directly. Log in with it first (kinit -kt), and remove it from the connection.',
    '此系统无法直接使用 keytab。请先用它登录（kinit -kt），再从连接中去掉 keytab。',
  ],
  'net.kerberos.otherPrincipal': [
    'On Windows, Kerberos uses the logon user {{user}}, and cannot log in as {{principal}}. Remove the principal from the connection. To use another account, start Forager as that user.',
    '在 Windows 上，Kerberos 使用登录用户 {{user}}，无法以 {{principal}} 登录。请从连接中去掉主体。如需使用其他账号，请以该用户身份启动 Forager。',
  ],
  'net.kerberos.unknownService': [
    "Kerberos does not know the service {{service}}. Check the principal, and connect by the server's full host name.",
    'Kerberos 中没有服务 {{service}}。请检查主体，并使用服务器的完整主机名连接。',
  ],
  'net.kerberos.noKdc': [
    "No Kerberos server could be reached. Check your VPN, and the realm's entry in krb5.conf.",
    '无法连接 Kerberos 服务器。请检查 VPN，以及 krb5.conf 中该域的配置。',
  ],
  'net.kerberos.clock': [
    "The clock skew between the client and the Kerberos server is too great. Synchronize the client's clock.",
    '本机时钟与 Kerberos 服务器相差过大。请校准时钟。',
  ],
  'net.kerberos.failed': [
    'Kerberos failed for {{service}}: {{reason}}',
    '{{service}} 的 Kerberos 认证失败：{{reason}}',
  ],
  'net.kerberos.protection': [
    '{{host}} offers the protection {{offered}}, and the URL asks for {{wanted}}. Change or remove saslQop.',
    '{{host}} 提供的保护级别为 {{offered}}，而 URL 要求 {{wanted}}。请修改或去掉 saslQop。',
  ],

  'net.ssh.unknownKey': [
    "The SSH host {{host}} is not in known_hosts. Its key is {{fingerprint}}. If that is right, set it as the connection's host key.",
    'SSH 主机 {{host}} 不在 known_hosts 中，其密钥为 {{fingerprint}}。确认无误后，请将其设为连接的主机密钥。',
  ],
  'net.ssh.changedKey': [
    'The SSH host {{host}} presented the key {{fingerprint}}, which is not the expected one. Nothing was sent. Ask its administrator whether the key has changed.',
    'SSH 主机 {{host}} 出示的密钥 {{fingerprint}} 与预期不符，未发送任何数据。请向管理员确认密钥是否已更换。',
  ],
  'net.ssh.login': [
    'The SSH host {{host}} rejected the login of {{user}}. Check the key or password.',
    'SSH 主机 {{host}} 拒绝了 {{user}} 的登录。请检查密钥或密码。',
  ],
  'net.ssh.badKey': [
    'The SSH key {{file}} cannot be used. Check that it is a private key, and its password.',
    'SSH 密钥 {{file}} 无法使用。请确认它是私钥，并检查其密码。',
  ],
  'net.ssh.failed': ['The SSH connection to {{host}} failed: {{reason}}', '到 {{host}} 的 SSH 连接失败：{{reason}}'],
  'net.ssh.forward': [
    'The SSH host {{host}} could not reach {{address}}. Give the address as that host sees it, and check that it allows forwarding.',
    'SSH 主机 {{host}} 无法连接 {{address}}。请填写该主机所能访问的地址，并确认它允许转发。',
  ],

  'net.aws.noCredentials': [
    'There are no AWS credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or put them in the profile {{profile}} of ~/.aws/credentials.',
    '没有 AWS 凭证。请设置 AWS_ACCESS_KEY_ID 和 AWS_SECRET_ACCESS_KEY，或将其写入 ~/.aws/credentials 的 {{profile}} 配置。',
  ],

  'net.zookeeper.notSpoken': [
    '{{address}} did not respond with the ZooKeeper protocol. Check the port: it is usually 2181.',
    '{{address}} 的响应不是 ZooKeeper。请检查端口，通常为 2181。',
  ],
  'net.zookeeper.refused': [
    "ZooKeeper at {{address}} rejected the read of {{path}} (error {{code}}). Connect to the server's own address instead.",
    '{{address}} 的 ZooKeeper 拒绝读取 {{path}}（错误 {{code}}）。请改用服务器自身的地址连接。',
  ],

  'net.test.reached': ['Reached {{address}}', '已连通 {{address}}'],
  'net.test.allNodes': ['All {{nodeCount}} nodes passed the test', '全部 {{nodeCount}} 个节点均通过测试'],
  'net.test.someNodes': [
    '{{passedCount}} of {{nodeCount}} nodes passed the test. These failed: {{failedNodes}}',
    '{{nodeCount}} 个节点中有 {{passedCount}} 个通过测试。未通过的节点：{{failedNodes}}',
  ],
  'net.test.noTls': ['This address does not use TLS', '此地址未使用 TLS'],
  'net.test.server': ['{{server}}', '{{server}}'],
  'net.test.noVersion': ['The server does not report its version', '服务器未提供版本信息'],
});
