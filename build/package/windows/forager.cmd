@echo off
rem The command line, on the Node.js that is packaged with the app.
"%~dp0..\resources\cli\node.exe" "%~dp0..\resources\cli\dist\cli.js" %*
exit /b %errorlevel%
